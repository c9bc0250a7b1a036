/* What a surface does unless it has a shader of its own. */

vec4 MyVert()
{
  return MyProjMat * (MyViewMat * (MyXformMat * vec4(MyPosition, 1.0)));
}

vec4 MyFrag()
{
  return MyLit(sn_look.color * MyColor);
}
