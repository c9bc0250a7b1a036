vec2 sn_placed(int layer, vec4 source)
{
  vec2 uv = source.xy;
  if (source.w > 0.5) { /* Box mapping: Z and W are the axes whose scale U and V take. */
    vec3 size = sn_fetch(sn_instance, 4).xyz;
    uv *= vec2(size[int(source.z + 0.5)], size[int(source.w + 0.5)]);
  }
  return vec2(dot(sn_material.layer_u[layer].xyz, vec3(uv, 1.0)),
              dot(sn_material.layer_v[layer].xyz, vec3(uv, 1.0)));
}

/* Far from the world's origin, positions round by more than a step of the depth buffer. This is
 * what to add to clip-space Z to come nearer by a millionth of the distance from that origin. */
float sn_rounding_offset()
{
  float error = 1e-6 * length(MyXformMat[3].xyz);
  if (sn_frame.settings.z < 0.5) {
    return MyProjMat[2][2] * error;
  }
  float range = length((MyViewMat * MyXformMat[3]).xyz);
  return MyProjMat[3][2] * min(error / max(range, 1e-6), 1e-3);
}

void main()
{
  sn_instance = sn_first_instance + gl_InstanceID;
  sn_load_instance(sn_instance);
  SN_LOAD_UNIFORMS;
  MyPosition = sn_in_position;
  MyNormal = sn_in_normal;
#ifdef SN_DETAILED
  MyUV = sn_in_uv;
  MyVertexColor = sn_in_color;
#endif
#if SN_LAYERS > 0
  sn_layer_uvs[0] = sn_uv_0 = sn_placed(0, sn_in_layer_0);
#endif
#if SN_LAYERS > 1
  sn_layer_uvs[1] = sn_uv_1 = sn_placed(1, sn_in_layer_1);
#endif
#if SN_LAYERS > 2
  sn_layer_uvs[2] = sn_uv_2 = sn_placed(2, sn_in_layer_2);
#endif
#if SN_LAYERS > 3
  sn_layer_uvs[3] = sn_uv_3 = sn_placed(3, sn_in_layer_3);
#endif

  gl_Position = SN_VERT();
  if (sn_frame.settings.y > 0.0) { /* A hair towards the viewer, to win against the real mesh. */
    gl_Position.z += sn_rounding_offset() - sn_frame.settings.y * gl_Position.w;
  }

  sn_color = MyColor;
  sn_view_position = (MyViewMat * (MyXformMat * vec4(MyPosition, 1.0))).xyz;
  sn_view_normal = sn_to_view(sn_unit(MyNormalMat * MyNormal));
#ifdef SN_DETAILED
  sn_position = MyPosition;
  sn_normal = MyNormal;
  sn_uv = MyUV;
  sn_vertex_color = MyVertexColor;
#endif
}
